package dev.lockstep.postgres.source.internal.server;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.collation.CollationSamples;
import dev.lockstep.format.internal.type.FormatSymbols;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The time zone and the collations of a database. It asks the server when it is first asked, and remembers the answer. */
public final class PostgresLocale implements SourceLocale {
    // The names of the columns that hold a locale differ among the server's versions.
    private static final String DEFINITIONS = """
            SELECT c.oid::bigint, quote_ident(nspname) || '.' || quote_ident(collname) AS sql_name, collname, collprovider = 'd' AS is_default,
                coalesce(nullif(collprovider::text, 'd'), d ->> 'datlocprovider', 'c') AS provider,
                CASE collprovider WHEN 'd' THEN coalesce(d ->> 'datlocale', d ->> 'daticulocale', d ->> 'datcollate')
                    ELSE coalesce(j ->> 'colllocale', j ->> 'colliculocale', j ->> 'collcollate') END AS locale,
                CASE collprovider WHEN 'd' THEN d ->> 'datctype' ELSE j ->> 'collctype' END AS ctype,
                coalesce(CASE collprovider WHEN 'd' THEN d ->> 'daticurules' ELSE j ->> 'collicurules' END, '') AS rules,
                (d ->> 'oid')::bigint AS database, current_setting('server_encoding') AS encoding,
                current_setting('server_version_num')::int >= 150000 AS has_database_version
            FROM pg_collation c JOIN pg_namespace n ON n.oid = collnamespace, to_jsonb(c) j,
                (SELECT to_jsonb(b) AS d FROM pg_database b WHERE datname = current_database()) here
            WHERE c.oid = ?::oid""";

    private static final String COLUMNS = """
            SELECT attname, attcollation::bigint FROM pg_attribute
                JOIN pg_class r ON r.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
                JOIN pg_collation c ON c.oid = attcollation
            WHERE attnum > 0 AND NOT attisdropped AND collisdeterministic AND nspname = ?::name AND relname = ?::name""";

    private static final String NAMED = """
            SELECT c.oid::bigint FROM pg_collation c JOIN pg_namespace n ON n.oid = collnamespace
            WHERE collname = ?::name AND collisdeterministic AND collencoding IN (-1, pg_char_to_encoding(current_setting('server_encoding')))
                AND CASE ?::text WHEN '' THEN pg_collation_is_visible(c.oid) ELSE nspname = ?::name END
                AND has_schema_privilege(n.oid, 'USAGE')""";

    /**
     * Formats numbers made of ones, and removes the ones to leave the locale's symbol. 1 January 2001 was a Monday.
     */
    private static final String SYMBOLS = """
            SELECT keyword, 0 AS place, replace(replace(to_char(number, template), '1', ''), point, '') AS symbol FROM (VALUES
                ('D', 1.1, 'FM9D9', ''), ('G', 11, 'FM9G9', ''), ('L', 1, 'FM9L', ''), ('S', 1, 'FM9S', ''),
                ('GD', 11.1, 'FM9G9D9', replace(to_char(1.1, 'FM9D9'), '1', ''))) n (keyword, number, template, point)
            UNION ALL SELECT 'S', 1, replace(to_char(-1, 'FM9S'), '1', '')
            UNION ALL SELECT keyword, place, to_char(make_timestamp(2001, place, 1, 0, 0, 0), 'TM' || keyword)
                FROM unnest(string_to_array(?, ' ')) keyword, generate_series(1, 12) place
            UNION ALL SELECT keyword, place, to_char(make_timestamp(2001, 1, place, 0, 0, 0), 'TM' || keyword)
                FROM unnest(string_to_array(?, ' ')) keyword, generate_series(1, 7) place
            ORDER BY place""";

    private static final long DEFAULT_COLLATION = 100;

    /** The server lacks the locale or ICU, or the role may not use the collation's schema. */
    private static final Set<String> CANNOT_APPLY = Set.of("22023", "XX000", "0A000", "42501");

    private final PostgresAddress address;
    private final Map<Long, Collation> collations = new ConcurrentHashMap<>();
    private final Map<RelationName, Map<String, Collation>> tables = new ConcurrentHashMap<>();
    private volatile @Nullable String timeZone;
    private volatile @Nullable FormatSymbols symbols;

    public PostgresLocale(PostgresAddress address) {
        this.address = address;
    }

    @Override
    public String timeZone() {
        String zone = timeZone;
        if (zone == null) {
            zone = DefaultTimeZone.timeZone(address);
            timeZone = zone;
        }
        return zone;
    }

    @Override
    public FormatSymbols formatSymbols() {
        FormatSymbols known = symbols;
        if (known == null) {
            try (PostgresSession session = PostgresSession.open(address)) {
                // Lockstep's own sessions print money as in C.
                session.execute("RESET lc_monetary");
                known = new FormatSymbols(session
                        .query(
                                SYMBOLS,
                                row -> Map.entry(row.getString("keyword"), row.getString("symbol")),
                                String.join(" ", FormatSymbols.MONTHS),
                                String.join(" ", FormatSymbols.DAYS))
                        .stream()
                        .collect(Collectors.groupingBy(
                                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList()))));
            }
            symbols = known;
        }
        return known;
    }

    @Override
    public Collation defaultCollation() {
        return collation(DEFAULT_COLLATION);
    }

    @Override
    public Map<String, Collation> collations(RelationName relation) {
        return tables.computeIfAbsent(relation, name -> {
            List<Map.Entry<String, Long>> columns;
            try (PostgresSession session = PostgresSession.open(address)) {
                columns = session.query(
                        COLUMNS,
                        row -> Map.entry(row.getString("attname"), row.getLong("attcollation")),
                        Objects.requireNonNullElse(name.schema(), "public"),
                        name.name());
            }
            return columns.stream()
                    .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, column -> collation(column.getValue())));
        });
    }

    @Override
    public Optional<Collation> findCollation(RelationName name) {
        String schema = Objects.requireNonNullElse(name.schema(), "");
        try (PostgresSession session = PostgresSession.open(address)) {
            return session.query(NAMED, row -> row.getLong(1), name.name(), schema, schema).stream()
                    .findFirst()
                    .map(this::collation);
        }
    }

    private Collation collation(long oid) {
        return collations.computeIfAbsent(oid, unused -> {
            try (PostgresSession session = PostgresSession.open(address)) {
                return session.queryOne(DEFINITIONS, row -> read(session, row), oid);
            }
        });
    }

    private static Collation read(PostgresSession session, ResultSet row) throws SQLException {
        boolean isDefault = row.getBoolean("is_default");
        Collation.Provider provider = switch (row.getString("provider")) {
            case "i" -> Collation.Provider.ICU;
            case "b" -> Collation.Provider.BUILTIN;
            default -> Collation.Provider.LIBC;
        };
        String locale = row.getString("locale");
        String ctype = provider == Collation.Provider.LIBC ? row.getString("ctype") : locale;
        String name = !isDefault
                ? row.getString("collname")
                : provider == Collation.Provider.ICU ? locale + "-x-icu" : locale;
        boolean isPlain = provider != Collation.Provider.ICU
                && Stream.of(locale, ctype).allMatch(each -> each.matches("(C|POSIX)(\\..*)?"));
        String version = "";
        Optional<Collation.Answers> answers = Optional.empty();
        try {
            if (!isPlain) {
                answers = answers(
                        session,
                        row,
                        provider == Collation.Provider.ICU ? CollationSamples.forIcu() : CollationSamples.sorted());
                version = version(session, row);
            }
        } catch (LockstepException e) {
            if (!(e.getCause() instanceof SQLException refusal
                    && CANNOT_APPLY.contains(String.valueOf(refusal.getSQLState())))) {
                throw e;
            }
            answers = Optional.of(new Collation.Answers("", "", Optional.of(e.plainMessage())));
        }
        return new Collation(name, isDefault, provider, locale, ctype, row.getString("rules"), version, answers);
    }

    /**
     * The version of the library that the server runs with now, which may not be the one that the collation was made
     * with.
     */
    private static String version(PostgresSession session, ResultSet collation) throws SQLException {
        boolean isDefault = collation.getBoolean("is_default");
        if (isDefault && !collation.getBoolean("has_database_version")) {
            return "";
        }
        return session.queryOne(
                "SELECT coalesce("
                        + (isDefault ? "pg_database_collation_actual_version" : "pg_collation_actual_version")
                        + "(?::oid), '')",
                row -> row.getString(1),
                collation.getLong(isDefault ? "database" : "oid"));
    }

    /** The samples are those that the database's encoding is sure to hold. */
    private static Optional<Collation.Answers> answers(
            PostgresSession session, ResultSet collation, List<String> samples) throws SQLException {
        String encoding = collation.getString("encoding");
        int last = encoding.equals("UTF8") ? Character.MAX_CODE_POINT : encoding.equals("LATIN1") ? 0xFE : 0x7F;
        Predicate<String> fits =
                text -> text.codePoints().allMatch(point -> point <= last && (last > 0xFF || point != 'µ'));
        String under = " COLLATE " + collation.getString("sql_name");
        return Optional.of(session.queryOne(
                "SELECT (SELECT string_agg(t, chr(10) ORDER BY t" + under
                        + ") FROM unnest(string_to_array(?, chr(10))) t),"
                        + " (SELECT concat_ws(chr(10), t, upper(t), lower(t), initcap(t)) FROM (SELECT ?::text" + under
                        + " AS t) word)",
                row -> new Collation.Answers(row.getString(1), row.getString(2), Optional.empty()),
                samples.stream().filter(fits).collect(Collectors.joining("\n")),
                Stream.of(CollationSamples.CASED.split(" ")).filter(fits).collect(Collectors.joining(" "))));
    }
}
