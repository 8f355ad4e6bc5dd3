"""What `selheal demo` plays with: an invented bookshop on loopback, and a throwaway git repository."""
