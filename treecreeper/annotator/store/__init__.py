"""What is stored and how: the tables, the home, transactions and the rows of jobs."""
