#!/bin/sh
# For llvm-reduce: a file is interesting while llc compiles it wrongly. Only status 1 says that.
bitdag validate "$1" -mcpu=gfx942 > /dev/null 2>&1
[ $? = 1 ]
