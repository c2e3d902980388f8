package dev.lockstep.cli.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.format.internal.output.TerminalText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.slf4j.event.KeyValuePair;

/** Lays a record out as exactly one line, whatever its message holds. */
final class RecordLayout extends LayoutBase<ILoggingEvent> {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final LogFormat format;

    RecordLayout(LogFormat format) {
        this.format = format;
    }

    @Override
    public String doLayout(ILoggingEvent event) {
        return switch (format) {
            case PLAIN -> event.getLevel() + " " + text(event) + "\n";
            case TEXT -> "%s %-5s %s\n".formatted(TIME.format(event.getInstant()), event.getLevel(), text(event));
            case JSON -> json(event) + "\n";
        };
    }

    private static String text(ILoggingEvent event) {
        String logger = LibraryRecords.isOfLibrary(event) ? event.getLoggerName() + ": " : "";
        return TerminalText.escape(logger
                + message(event)
                + stackTrace(event).map(trace -> " " + trace).orElse(""));
    }

    private static String json(ILoggingEvent event) {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try (JsonGenerator json = JsonLines.generator(line)) {
            // Beyond ASCII there are more line breaks, and characters that steer a terminal.
            json.setHighestNonEscapedChar('~' + 1);
            json.writeStartObject();
            json.writeStringField("time", TIME.format(event.getInstant()));
            json.writeStringField("level", event.getLevel().toString());
            json.writeStringField("logger", event.getLoggerName());
            json.writeStringField("message", message(event));
            for (KeyValuePair field : fields(event)) {
                json.writeStringField(field.key, String.valueOf(field.value));
            }
            Optional<String> trace = stackTrace(event);
            if (trace.isPresent()) {
                json.writeStringField("stack_trace", trace.get());
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return line.toString(UTF_8);
    }

    private static String message(ILoggingEvent event) {
        return LibraryRecords.isOfLibrary(event) ? LibraryRecords.withoutData(event) : event.getFormattedMessage();
    }

    private static List<KeyValuePair> fields(ILoggingEvent event) {
        return LibraryRecords.isOfLibrary(event) ? List.of() : requireNonNullElse(event.getKeyValuePairs(), List.of());
    }

    private static Optional<String> stackTrace(ILoggingEvent event) {
        return LibraryRecords.isOfLibrary(event)
                ? Optional.empty()
                : Optional.ofNullable(event.getThrowableProxy()).map(ThrowableProxyUtil::asString);
    }
}
