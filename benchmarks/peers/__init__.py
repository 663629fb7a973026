"""What Rowcast is compared with, each set up to do its best."""
