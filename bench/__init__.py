"""Times w2v_c beside its peers. Run `python -m bench --help`."""
