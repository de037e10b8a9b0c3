"""What the tests share: running both launchers, and the Java programs in fixtures/."""
