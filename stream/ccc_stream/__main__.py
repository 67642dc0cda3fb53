from ccc_stream.cli import main

main()
