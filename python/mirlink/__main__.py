from mirlink.cli import main

main()
