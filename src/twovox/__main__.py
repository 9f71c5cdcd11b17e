from twovox.cli import main

main()
