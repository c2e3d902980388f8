package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tells which names the columns of a table, the tables of a schema or the schemas have lately had, though not in which order.
 *
 * <p>A rename leaves a {@linkplain DeadCatalogRows dead row}, with one entry in the catalog's index by number and one in its index
 * by name. A scan that intersects the two indexes visits a page of the catalog only if some row, dead or alive, has both the
 * number and the name. The session's statistics count that visit. If the server chooses another plan, the history is empty.
 */
final class NameHistory {
    /**
     * Each condition is an OR, so that it is planned as a bitmap of its own. Its later terms are never true, and only make it look
     * unselective, even among a handful of schemas. Reading xmin keeps the scan from skipping an all-visible page.
     */
    private static final String PROBES = """
            SELECT -pg_stat_get_xact_blocks_fetched('${rows}'::regclass) + (SELECT 0 * count(xmin) FROM ${rows}
                WHERE (${byNumber}) AND (${byName})) + pg_stat_get_xact_blocks_fetched('${rows}'::regclass) > 0
            FROM unnest(?::oid[], ?::${key}[], ?::${key}[], ?::text[], ?::text[]) probes(scope, first, last, low, high),
              LATERAL (SELECT low COLLATE "C", high COLLATE "C", (0 * scope::bigint)::oid, left(low, 0) COLLATE "C" OFFSET 0)
                bounds(least_name, name_limit, no_oid, no_name)""";

    private static final String IS_CHANGING = """
            SELECT EXISTS (SELECT FROM ${rows}, pg_current_snapshot() snapshot, pg_snapshot_xmax(snapshot) horizon
              WHERE ${scope} = ?::oid AND ${number} = ?::${key} AND CASE xmax WHEN '0' THEN false ELSE (
                SELECT NOT pg_visible_in_snapshot(writer, snapshot) OR pg_xact_status(writer) <> 'aborted'
                FROM CAST((horizon::text::bigint + age(horizon::xid) - age(xmax))::text AS xid8) writer) END)""";

    private static final String AGE = "SELECT age(xmin) FROM ${rows} WHERE ${scope} = ?::oid AND ${number} = ?::${key}";

    private static final String SWEEP = "SELECT count(xmin) FROM ${rows} WHERE ${scope} = ?::oid AND ${name} = ?::name";

    private static final int FIRST_SURROGATE = Character.MIN_SURROGATE;
    private static final int SURROGATES = Character.MAX_SURROGATE + 1 - FIRST_SURROGATE;
    private static final int LAST_ASCII = 126;

    /** By the numbering of {@link #character}, and one short of the highest, so that a range which ends here has an upper bound. */
    private static final int LAST_CHARACTER = Character.MAX_CODE_POINT - SURROGATES - 1;

    /** One of PostgreSQL's catalogs, with a row that every database has. */
    enum Catalog {
        COLUMNS(
                List.of("pg_attribute", "attrelid", "attnum", "int", "attname"),
                "attrelid = scope AND attnum BETWEEN first AND last OR attrelid < no_oid AND attnum < first",
                "attrelid BETWEEN scope AND scope AND attname >= least_name AND attname < name_limit"
                        + " OR attrelid <= no_oid AND attname < no_name",
                new Probe(1259, IndexRange.of(1), "oid")),
        TABLES(
                List.of("pg_class", "relnamespace", "oid", "oid", "relname"),
                "oid BETWEEN first AND last OR oid < no_oid",
                "relname >= least_name AND relname < name_limit AND relnamespace = scope OR relname < no_name",
                new Probe(11, IndexRange.of(1259), "pg_class")),
        SCHEMAS(
                List.of("pg_namespace", "0::oid", "oid", "oid", "nspname"),
                "oid BETWEEN first AND last OR oid < no_oid OR oid <= no_oid",
                "nspname >= least_name AND nspname < name_limit OR nspname < no_name OR nspname <= no_name",
                new Probe(0, IndexRange.of(11), "pg_catalog"));

        private final String probes;
        private final String sweep;
        private final String isChanging;
        private final String isOlder;

        @SuppressWarnings("ImmutableEnumChecker") // It holds only numbers and strings.
        private final Probe known;

        /** @param terms the catalog, its column for the scope, that for the number with its type, and that for the name */
        Catalog(List<String> terms, String byNumber, String byName, Probe known) {
            UnaryOperator<String> filled = statement -> statement
                    .replace("${rows}", terms.get(0))
                    .replace("${scope}", terms.get(1))
                    .replace("${number}", terms.get(2))
                    .replace("${key}", terms.get(3))
                    .replace("${name}", terms.get(4));
            this.probes = filled.apply(PROBES).replace("${byNumber}", byNumber).replace("${byName}", byName);
            this.sweep = filled.apply(SWEEP);
            this.isChanging = filled.apply(IS_CHANGING);
            this.isOlder = filled.apply("SELECT coalesce((" + AGE + ") > (" + AGE + "), false)");
            this.known = known;
        }
    }

    /** Asks for a row with one of some numbers, and a name from {@code low} up to but not including {@code high}. */
    private record Probe(long scope, IndexRange numbers, String low, String high) {
        Probe(long scope, IndexRange numbers, String name) {
            this(scope, numbers, name, name + character(1));
        }
    }

    /** The names that go on from a prefix with one of some characters. The character 0 stands for the end of the name. */
    private record Branch(String prefix, IndexRange characters) {}

    private final PostgresSession session;
    private final Catalog catalog;
    private final long scope;
    private final Map<String, Set<Long>> holders = new HashMap<>();
    private final Map<Long, Set<String>> spellings = new HashMap<>();

    /** @param scope the OID of the columns' table or of the tables' schema, and 0 for the schemas */
    NameHistory(PostgresSession session, Catalog catalog, long scope) {
        this.session = session;
        this.catalog = catalog;
        this.scope = scope;
    }

    /** The numbers of all that have had a name. */
    Set<Long> holdersOf(String name) {
        return holders.computeIfAbsent(name, this::searchHolders);
    }

    private Set<Long> searchHolders(String name) {
        sweep(name);
        IndexRange numbers = catalog == Catalog.COLUMNS ? new IndexRange(1, Short.MAX_VALUE) : IndexRange.OIDS;
        return ScanMethod.BITMAPS.in(
                session, () -> numbers.search(ranges -> hits(ranges, range -> new Probe(scope, range, name))));
    }

    /** All the names that a number has had. */
    Set<String> namesOf(long number) {
        return spellings.computeIfAbsent(number, this::searchNames);
    }

    private Set<String> searchNames(long number) {
        Set<String> names = ScanMethod.BITMAPS.in(session, () -> spell(number));
        names.forEach(this::sweep);
        return ScanMethod.BITMAPS.in(
                session,
                () -> new TreeSet<>(hits(List.copyOf(names), name -> new Probe(scope, IndexRange.of(number), name))));
    }

    /** Finds a number's names one character at a time, by narrowing the range of each next character. */
    private Set<String> spell(long number) {
        Set<String> names = new TreeSet<>();
        for (List<Branch> branches = branchesOf(""); !branches.isEmpty(); ) {
            List<Branch> narrower = new ArrayList<>();
            for (Branch branch : hits(branches, each -> probeOf(number, each))) {
                if (!branch.characters.isSingle()) {
                    branch.characters.split().forEach(part -> narrower.add(new Branch(branch.prefix, part)));
                } else if (branch.characters.first() == 0) {
                    names.add(branch.prefix);
                } else {
                    narrower.addAll(branchesOf(branch.prefix + character(branch.characters.first())));
                }
            }
            branches = narrower;
        }
        return names;
    }

    private static List<Branch> branchesOf(String prefix) {
        return Stream.concat(
                        new IndexRange(0, LAST_ASCII).split().stream(),
                        Stream.of(new IndexRange(LAST_ASCII + 1, LAST_CHARACTER)))
                .map(characters -> new Branch(prefix, characters))
                .toList();
    }

    private Probe probeOf(long number, Branch branch) {
        return new Probe(
                scope,
                IndexRange.of(number),
                branch.prefix + character(branch.characters.first()),
                branch.prefix + character(branch.characters.last() + 1));
    }

    /** Characters are numbered in their order, without the gap of the surrogates. */
    private static String character(long index) {
        return index == 0 ? "" : Character.toString((int) (index < FIRST_SURROGATE ? index : index + SURROGATES));
    }

    /** Those of some numbers that may have had another name than the given one, or whose name another may have had. */
    Set<Long> withPast(Map<Long, String> present) {
        String highest = character(LAST_CHARACTER + 1);
        long lastNumber = catalog == Catalog.COLUMNS ? Short.MAX_VALUE : IndexRange.OIDS.last();
        List<Map.Entry<Long, Probe>> probes = new ArrayList<>();
        present.forEach((number, name) -> Stream.of(
                        new Probe(scope, IndexRange.of(number), "", name),
                        new Probe(scope, IndexRange.of(number), name + character(1), highest),
                        new Probe(scope, new IndexRange(0, number - 1), name),
                        new Probe(scope, new IndexRange(Math.min(number + 1, lastNumber), lastNumber), name))
                .forEach(probe -> probes.add(Map.entry(number, probe))));
        return ScanMethod.BITMAPS.in(session, () -> hits(probes, Map.Entry::getValue)).stream()
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** Whether a transaction that had not ended before the session's snapshot has written a number's row. */
    boolean isChanging(long number) {
        return session.holds(catalog.isChanging, scope, number);
    }

    /** Whether one number's row was last written by an earlier transaction than another's. */
    boolean isOlder(long number, long other) {
        return session.holds(catalog.isOlder, scope, number, scope, other);
    }

    /** Takes a name's entries that were rolled back, or that the slot no longer needs, out of later scans. */
    private void sweep(String name) {
        ScanMethod.INDEX.in(session, () -> session.queryOne(catalog.sweep, row -> row.getLong(1), scope, name));
    }

    /** Three more probes, whose answers are known, show whether the server has used both indexes and counted the visits. */
    private <T> List<T> hits(List<T> questions, Function<T, Probe> asProbe) {
        Probe known = catalog.known;
        List<Probe> probes = new ArrayList<>(questions.stream().map(asProbe).toList());
        probes.add(new Probe(known.scope, IndexRange.of(known.numbers.first() + 1), known.low));
        probes.add(new Probe(known.scope, known.numbers, known.high));
        probes.add(known);
        List<Boolean> answers = session.query(
                catalog.probes,
                row -> row.getBoolean(1),
                PostgresSession.array(probes.stream().map(Probe::scope).toList()),
                PostgresSession.array(
                        probes.stream().map(probe -> probe.numbers.first()).toList()),
                PostgresSession.array(
                        probes.stream().map(probe -> probe.numbers.last()).toList()),
                probes.stream().map(Probe::low).toArray(String[]::new),
                probes.stream().map(Probe::high).toArray(String[]::new));
        boolean isReliable = answers.subList(questions.size(), probes.size()).equals(List.of(false, false, true));
        return IntStream.range(0, questions.size())
                .filter(index -> isReliable && answers.get(index))
                .mapToObj(questions::get)
                .toList();
    }
}
