"""The built-in methods and stages. They use the public API alone, as any plugin does."""
