package dev.lockstep.cli.internal.log;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decides how much of a library's record may be shown. Libraries log rows, URLs and passwords as they see fit, and no
 * pattern could find them all. So only the text that is fixed in the library's own code is shown, without its arguments
 * and without the messages of its exceptions.
 */
final class LibraryRecords {
    /**
     * Kafka fills in its arguments before it logs, so none of its text is fixed. This class of it handles connections and
     * metadata, and sees neither records nor credentials, so it is shown whole.
     */
    private static final String KAFKA_CONNECTIONS = "org.apache.kafka.clients.NetworkClient";

    /**
     * These warn in every healthy run: of the interrupt and the closed socket by which Lockstep stops Debezium, and of
     * a table filter and topic names that Lockstep does not use. Their real failures reach the log as the source's
     * own.
     */
    static final List<String> FALSE_ALARMS = List.of(
            "io.debezium.embedded.async.AsyncEmbeddedEngine",
            "io.debezium.pipeline.ErrorHandler",
            "io.debezium.relational.RelationalDatabaseSchema",
            "io.debezium.schema.AbstractTopicNamingStrategy");

    private LibraryRecords() {}

    static boolean isOfLibrary(ILoggingEvent event) {
        String logger = event.getLoggerName();
        return !logger.equals(Log.OWN_LOGGER) && !logger.startsWith(Log.OWN_LOGGER + ".");
    }

    static String withoutData(ILoggingEvent event) {
        StringBuilder text = new StringBuilder(
                event.getLoggerName().equals(KAFKA_CONNECTIONS)
                        ? event.getFormattedMessage()
                        : fixedText(event).orElseGet(() -> "a message that may hold data is left out" + origin(event)));
        for (IThrowableProxy cause = event.getThrowableProxy(); cause != null; cause = cause.getCause()) {
            text.append(" [").append(cause.getClassName()).append(']');
        }
        return text.toString();
    }

    /**
     * The record's template, if that is a string literal. The JVM interns literals, and no string that is put together at
     * run time. A copy is interned for the comparison, since interning the message itself would make it pass.
     */
    @SuppressWarnings("ReferenceEquality")
    static Optional<String> fixedText(ILoggingEvent event) {
        return Optional.ofNullable(event.getMessage()).filter(text -> new String(text.toCharArray()).intern() == text);
    }

    private static String origin(ILoggingEvent event) {
        return Stream.of(event.getCallerData())
                .findFirst()
                .map(caller -> " (" + caller.getFileName() + ":" + caller.getLineNumber() + ")")
                .orElse("");
    }
}
