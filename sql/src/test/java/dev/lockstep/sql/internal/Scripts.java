package dev.lockstep.sql.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.plan.internal.Query;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The text files that hold the cases, and the tables that they are about. */
public final class Scripts {
    public static final String TABLES =
            read("tables.sql").substring(0, read("tables.sql").indexOf("INSERT"));
    private static final Flow FLOW = Flow.parse(TABLES, "tables.sql");
    public static final Catalog CATALOG = catalogOf(FLOW.tables());

    /** Literals that collations order differently. */
    public static final List<String> TEXTS = List.of(
            "'apple'", "'Apple'", "'Äpfel'", "'a-b'", "'ab'", "'a b'", "'_x'", "'10'", "'9'", "'1-1b'", "'11b'",
            "'Zoo'", "'éa'", "'aß'", "'ö'", "''", "NULL");

    private Scripts() {}

    public static String read(String name) {
        try (InputStream file = requireNonNull(Scripts.class.getResourceAsStream("/" + name), name)) {
            return new String(file.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Stream<String> lines(String name) {
        return read(name).lines().filter(line -> !line.isBlank() && !line.startsWith("#"));
    }

    public static Stream<String> paragraphs(String name) {
        return Stream.of(read(name).replaceAll("(?m)^#.*\n", "").split("\n\n"))
                .map(String::strip)
                .filter(text -> !text.isEmpty());
    }

    public static Catalog catalogOf(List<Relation> relations) {
        return name -> relations.stream()
                .filter(relation -> relation.name().name().equals(name.name()))
                .findFirst();
    }

    public static ViewStatement view(String query) {
        return Flow.parse("CREATE MATERIALIZED VIEW v AS " + query, "flow.sql")
                .views()
                .get(0);
    }

    public static Query plan(String query) {
        return view(query).plan(CATALOG);
    }

    /** As a source with that default collation and time zone has it. */
    public static Query plan(String query, DatabaseLocale database, String zone) {
        return view(query).plan(localized(FLOW, database.collation(), zone));
    }

    public static Catalog localized(Flow flow, Collation byDefault, String zone) {
        SourceLocale locale = new SourceLocale() {
            @Override
            public String timeZone() {
                return zone;
            }

            @Override
            public Collation defaultCollation() {
                return byDefault;
            }

            @Override
            public Map<String, Collation> collations(RelationName relation) {
                return flow.collations().get(relation);
            }
        };
        return new Catalog() {
            @Override
            public Optional<Relation> find(RelationName name) {
                return catalogOf(flow.tables()).find(name);
            }

            @Override
            public SourceLocale locale() {
                return locale;
            }
        };
    }
}
