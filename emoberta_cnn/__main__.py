from emoberta_cnn.cli import main

main()
