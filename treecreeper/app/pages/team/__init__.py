"""The pages about people: accounts, members, and what they are given to do."""
