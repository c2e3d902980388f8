package dev.lockstep.sql.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.type.Catalog;
import dev.lockstep.format.internal.type.Collation;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.SourceLocale;
import dev.lockstep.plan.internal.Query;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The text files that hold the cases, and the tables that they are about. */
final class Scripts {
    static final String TABLES =
            read("tables.sql").substring(0, read("tables.sql").indexOf("INSERT"));
    private static final Flow FLOW = Flow.parse(TABLES, "tables.sql");
    static final Catalog CATALOG = catalogOf(FLOW.tables());

    private Scripts() {}

    static String read(String name) {
        try (InputStream file = requireNonNull(Scripts.class.getResourceAsStream("/" + name), name)) {
            return new String(file.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Stream<String> lines(String name) {
        return read(name).lines().filter(line -> !line.isBlank() && !line.startsWith("#"));
    }

    static Stream<String> paragraphs(String name) {
        return Stream.of(read(name).replaceAll("(?m)^#.*\n", "").split("\n\n"))
                .map(String::strip)
                .filter(text -> !text.isEmpty());
    }

    static Catalog catalogOf(List<Relation> relations) {
        return name -> relations.stream()
                .filter(relation -> relation.name().name().equals(name.name()))
                .findFirst();
    }

    static ViewStatement view(String query) {
        return Flow.parse("CREATE MATERIALIZED VIEW v AS " + query, "flow.sql")
                .views()
                .get(0);
    }

    static Query plan(String query) {
        return view(query).plan(CATALOG);
    }

    /** As a source with that default collation and time zone has it. */
    static Query plan(String query, DatabaseLocale database, String zone) {
        return view(query).plan(localized(FLOW, database.collation(), zone));
    }

    static Catalog localized(Flow flow, Collation byDefault, String zone) {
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
