package dev.lockstep.format;

/** A source of transactions that an engine can attach. Each connector module has a class that makes one. */
public interface SourceConnector {}
