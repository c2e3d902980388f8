package dev.lockstep.cli.internal.log;

/** The values of {@code --log-format}. */
public enum LogFormat {
    /** The message alone, for a person who is waiting for the command. */
    PLAIN,
    /** One line a record: the time, the level and the message. */
    TEXT,
    /** One JSON object a line. */
    JSON
}
