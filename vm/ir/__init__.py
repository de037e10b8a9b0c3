"""The typed form that both tiers compile, and the names by which its instructions are linked."""
