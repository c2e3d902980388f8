package dev.lockstep.cli.internal.log;

/** The values of {@code --log-level}, from the most severe on. The names are also Logback's. */
public enum LogLevel {
    ERROR,
    WARN,
    INFO,
    DEBUG
}
