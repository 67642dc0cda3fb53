"""The study of Xenos, Pavlopoulos and Androutsopoulos (WOAH 2021), rebuilt as a report."""
