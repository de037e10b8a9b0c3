"""JPype's interface, as a layer over pyjava. docs/jpype.md is the manual."""
