package dev.lockstep.format;

/** A destination for an engine's views. Each connector module has a class that makes one. */
public interface SinkConnector {}
