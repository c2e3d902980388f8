package dev.lockstep.cli.internal.log;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Lets each record of a library through once a minute, since a client that cannot connect warns many times a second. */
final class RepeatFilter extends Filter<ILoggingEvent> {
    private static final long PAUSE_MILLIS = Duration.ofMinutes(1).toMillis();

    /** The keys hold only text that is fixed in code, so their number is bounded. */
    private final Map<String, Long> lastShownMillis = new HashMap<>();

    @Override
    public synchronized FilterReply decide(ILoggingEvent event) {
        if (!LibraryRecords.isOfLibrary(event)) {
            return FilterReply.NEUTRAL;
        }

        String key = event.getLevel() + " " + event.getLoggerName() + " "
                + LibraryRecords.fixedText(event).orElse("");
        Long last = lastShownMillis.get(key);
        if (last != null && Math.abs(event.getTimeStamp() - last) < PAUSE_MILLIS) {
            return FilterReply.DENY;
        }
        lastShownMillis.put(key, event.getTimeStamp());
        return FilterReply.NEUTRAL;
    }
}
