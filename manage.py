#!/usr/bin/env python
from raah.cli import main

if __name__ == "__main__":
    main()
