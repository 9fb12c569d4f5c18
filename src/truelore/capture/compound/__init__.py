"""From finished work to one learning."""
