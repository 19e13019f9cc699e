#!/bin/sh
# For llvm-reduce: a file is interesting while the experiment makes a fold in it.
bitdag fold "$1" --with nuw 2> /dev/null | grep -q '(nuw)'
