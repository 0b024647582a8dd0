"""What facecase needs of the machine: its cache folder, cores, files and loopback addresses."""
