package dev.lockstep.expressions.internal.calendar;

import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.time.zone.ZoneRulesProvider;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A zone of the time zone database, as the JVM has it. */
record NamedRules(String id, ZoneRules rules) implements Zone.Rules {
    /** In minutes east of Greenwich. */
    private static final Map<String, Integer> ABBREVIATIONS = Stream.of("""
            utc 0, ut 0, uct 0, gmt 0, z 0, zulu 0, wet 0, bst 60, cet 60, cest 120, met 60, mest 120, eet 120,
            eest 180, ist 120, wat 60, sast 120, eat 180, pkt 300, ict 420, hkt 480, pht 480, jst 540, kst 540,
            awst 480, acst 570, acdt 630, aest 600, aedt 660, nzst 720, nzdt 780, brt -180, nst -210, ndt -150,
            ast -240, adt -180, est -300, edt -240, cst -360, cdt -300, mst -420, mdt -360, pst -480, pdt -420,
            akst -540, akdt -480, hst -600""".split(",\\s"))
            .map(entry -> entry.split(" "))
            .collect(Collectors.toUnmodifiableMap(entry -> entry[0], entry -> Integer.parseInt(entry[1])));

    /**
     * The abbreviations that the time zone database has, with their offsets. It writes all others as numbers, where the JVM
     * makes up letters.
     */
    private static final Set<String> PRINTED = Set.of("""
            UTC+00 GMT+00 WET+00 WEST+01 BST+01 IST+01 CET+01 CEST+02 MET+01 MEST+02 EET+02 EEST+03 MSK+03 MSD+04
            WAT+01 CAT+02 SAST+02 EAT+03 IST+02 IDT+03 PKT+05 IST+0530 WIB+07 WITA+08 WIT+09 CST+08 HKT+08 PST+08
            JST+09 KST+09 ChST+10 AWST+08 AWDT+09 ACST+0930 ACDT+1030 AEST+10 AEDT+11 NZST+12 NZDT+13 NST-0330
            NDT-0230 AST-04 ADT-03 EST-05 EDT-04 CST-05 CDT-04 CST-06 CDT-05 MST-07 MDT-06 PST-08 PDT-07 AKST-09
            AKDT-08 HST-10 HDT-09 SST-11""".split("\\s"));

    /** Zones that the database writes as numbers, although the JVM gives them an abbreviation that other zones do have. */
    private static final Set<String> NUMBERED = Set.of(
            "Pacific/Pitcairn",
            "Asia/Colombo",
            "Europe/Minsk",
            "Antarctica/Troll",
            "Antarctica/Casey",
            "Africa/Casablanca",
            "Africa/El_Aaiun");

    private static final Map<String, String> IDS = ids();

    private static Map<String, String> ids() {
        // The JVM leaves these names out.
        Map<String, String> ids = new HashMap<>(Map.of(
                "est", "America/Panama", "mst", "America/Phoenix", "hst", "Pacific/Honolulu", "roc", "Asia/Taipei"));
        ZoneId.getAvailableZoneIds().stream()
                .filter(id -> !id.startsWith("SystemV/"))
                .forEach(id -> ids.put(id.toLowerCase(Locale.ROOT), id));
        return Map.copyOf(ids);
    }

    static Optional<NamedRules> find(String name) {
        return Optional.ofNullable(IDS.get(name.toLowerCase(Locale.ROOT).replaceFirst("^posix/", "")))
                .map(id -> new NamedRules(id, ZoneId.of(id).getRules()));
    }

    /** The seconds east of Greenwich for which an abbreviation stands. */
    static Optional<Long> offsetOf(String abbreviation) {
        return Optional.ofNullable(ABBREVIATIONS.get(abbreviation.toLowerCase(Locale.ROOT)))
                .map(minutes -> 60L * minutes);
    }

    @Override
    public long secondsEast(long instant) {
        return rules.getOffset(Instant.ofEpochSecond(instant)).getTotalSeconds();
    }

    @Override
    public String abbreviation(long instant) {
        Instant time = Instant.ofEpochSecond(instant);
        if (!isFixed() && rules.previousTransition(time.plusSeconds(1)) == null) {
            return "LMT";
        }
        String offset = Zone.offsetText(secondsEast(instant), false).replace(":", "");
        if (NUMBERED.contains(id)) {
            return offset;
        }
        // The Aleutians and Namibia have other letters in the JVM.
        Stream<String> candidates = id.matches(".*/(Johnston|Adak|Atka|Aleutian|Windhoek)")
                ? Stream.of("HST", "HDT", "CAT")
                : Stream.of(TimeZone.getTimeZone(id)
                        .getDisplayName(rules.isDaylightSavings(time), TimeZone.SHORT, Locale.US));
        return candidates
                .filter(letters -> PRINTED.contains(letters + offset))
                .findFirst()
                .orElse(offset);
    }

    @Override
    public boolean isFixed() {
        return rules.isFixedOffset();
    }

    @Override
    public String version() {
        return isFixed() ? "" : ZoneRulesProvider.getVersions(id).lastKey();
    }
}
