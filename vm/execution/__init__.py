"""Running methods: a method's function, the binding of its names, virtual calls and allocation."""
