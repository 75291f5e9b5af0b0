"""An analysis's settings: their schema, their YAML files, and what is wrong with them."""
