"""Capture: turn notes and finished work into proposals."""
