from swarmclust.cli import main

main()
