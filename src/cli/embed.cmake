# cmake -DPAGE=file.md -DSOURCE=file.c -P embed.cmake: writes the page's bytes as a C array.
file(READ ${PAGE} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE ${SOURCE} "const unsigned char cli_diagnostics_page[] = {${bytes}0};\n")
