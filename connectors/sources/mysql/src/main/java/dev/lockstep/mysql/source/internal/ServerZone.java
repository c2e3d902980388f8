package dev.lockstep.mysql.source.internal;

import dev.lockstep.mysql.source.internal.server.MySqlSession;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names the zone in which a server's sessions start, as PostgreSQL's {@code SET timezone} takes it. */
final class ServerZone {
    /** A TIMESTAMP ends in January 2038. */
    private static final Instant LAST = Instant.parse("2037-01-01T00:00:00Z");

    private static final Instant FIRST = Instant.parse("1970-01-03T00:00:00Z");

    /** Before this, the server's data and the JVM's may differ for the same zone. */
    private static final Instant MODERN = Instant.parse("2010-01-01T00:00:00Z");

    private static final Duration STEP = Duration.ofDays(30);

    private ServerZone() {}

    static String of(MySqlSession session) {
        String setting = session.text("SELECT @@global.time_zone");
        if (setting.matches("[+-]\\d\\d?:\\d\\d")) {
            return fixed(ZoneOffset.of(setting.replaceFirst("^([+-])(\\d:)", "$10$2"))
                    .getTotalSeconds());
        }
        return setting.equalsIgnoreCase("SYSTEM") ? ofSystem(session) : setting;
    }

    /** A zone with a fixed offset in POSIX's form, whose sign is positive west of Greenwich. */
    private static String fixed(int secondsEast) {
        return secondsEast == 0
                ? "UTC"
                : "<" + ZoneOffset.ofTotalSeconds(secondsEast) + ">" + ZoneOffset.ofTotalSeconds(-secondsEast);
    }

    /**
     * The server tells only an abbreviation of its system's zone, such as CEST. So this finds the zone whose clocks agree with
     * the server's, first month by month and then around the changes of those that are left. Without one, it gives a name
     * that refuses the views which need a zone.
     */
    private static String ofSystem(MySqlSession session) {
        Map<Instant, Integer> offsets = offsets(
                session,
                Stream.iterate(FIRST, LAST::isAfter, time -> time.plus(STEP)).toList());
        if (Set.copyOf(offsets.values()).size() == 1) {
            return fixed(offsets.values().iterator().next());
        }
        List<String> close = closest(ZoneId.getAvailableZoneIds(), offsets);
        offsets.putAll(offsets(
                session,
                close.stream().flatMap(ServerZone::aroundChanges).distinct().toList()));
        Instant nextYear = Instant.now().plus(Duration.ofDays(366));
        return closest(close, offsets).stream()
                .filter(id -> misses(id, offsets).noneMatch(time -> time.isAfter(MODERN) && time.isBefore(nextYear)))
                .min(Comparator.comparing((String id) -> !id.matches("(Europe|America|Asia|Australia)/\\w+"))
                        .thenComparing(id -> id))
                .orElseGet(() -> "SYSTEM (unknown)");
    }

    private static List<String> closest(Collection<String> ids, Map<Instant, Integer> offsets) {
        return ids.stream()
                .collect(Collectors.groupingBy(id -> misses(id, offsets).count(), TreeMap::new, Collectors.toList()))
                .firstEntry()
                .getValue();
    }

    private static Stream<Instant> misses(String id, Map<Instant, Integer> offsets) {
        ZoneRules rules = ZoneId.of(id).getRules();
        return offsets.entrySet().stream()
                .filter(shown -> rules.getOffset(shown.getKey()).getTotalSeconds() != shown.getValue())
                .map(Map.Entry::getKey);
    }

    private static Stream<Instant> aroundChanges(String id) {
        ZoneRules rules = ZoneId.of(id).getRules();
        return Stream.iterate(
                        rules.nextTransition(FIRST),
                        change -> change != null && change.getInstant().isBefore(LAST),
                        change -> rules.nextTransition(change.getInstant()))
                .flatMap(change -> Stream.of(change.getInstant().minusSeconds(1), change.getInstant()));
    }

    /** In seconds east of Greenwich. The session's own zone is UTC. */
    private static Map<Instant, Integer> offsets(MySqlSession session, List<Instant> times) {
        Map<Instant, Integer> offsets = new HashMap<>();
        if (!times.isEmpty()) {
            session.scan(
                    times.stream()
                            .map(time -> "SELECT " + time.getEpochSecond() + " AS t")
                            .collect(Collectors.joining(
                                    " UNION ALL ",
                                    "SELECT t, TIMESTAMPDIFF(SECOND, FROM_UNIXTIME(t), CONVERT_TZ(FROM_UNIXTIME(t), '+00:00', 'SYSTEM')) FROM (",
                                    ") times")),
                    row -> Map.entry(Instant.ofEpochSecond(row.getLong(1)), row.getInt(2)),
                    offset -> offsets.put(offset.getKey(), offset.getValue()));
        }
        return offsets;
    }
}
