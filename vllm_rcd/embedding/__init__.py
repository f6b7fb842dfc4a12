"""From a window to a unit vector, which is compared with the store's keys."""
