"""Works out which commits a review compares, and keeps that right as git's history changes."""
