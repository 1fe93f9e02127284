# Makes a pseudo-terminal, links it at the path given, and joins it to standard input and output until input ends.
import os, select, sys, tty

master, terminal = os.openpty()
tty.setraw(terminal)
os.symlink(os.ttyname(terminal), sys.argv[1])
try:
    while True:
        for source in select.select([0, master], [], [])[0]:
            data = os.read(source, 65536)
            if not data:
                sys.exit()
            while data:
                data = data[os.write(1 if source else master, data):]
finally:
    os.unlink(sys.argv[1])
