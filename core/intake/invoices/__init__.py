"""Invoices from UBL and CII XML, Factur-X and text PDFs, and ZIPs of these."""
