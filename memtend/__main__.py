from memtend.cli.app import main

main()
