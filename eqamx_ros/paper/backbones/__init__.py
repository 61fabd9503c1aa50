"""F_m of section 6: the Dual Encoder, CLIP, VisualBERT and ViLT."""
