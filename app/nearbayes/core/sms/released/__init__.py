"""What only the tuned SMS folders from 0.1.0 need. Only a fault in reading may be changed here."""
