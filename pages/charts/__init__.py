"""DataFrame in, Altair chart out. No Streamlit here.

Channels are written out, as `alt.Text("a:N")`: for each bare string, Altair indexes its whole schema again.
"""
