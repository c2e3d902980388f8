package dev.lockstep.testing;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A case: a SQL script with the sections {@code -- schema}, {@code -- view}, {@code -- seed}, and a {@code -- txn} for
 * each transaction. The view is named {@code v}. Before them, {@code -- key:} names the columns on which its deltas must
 * be paired, and {@code -- may-refuse: WORD} allows a refusal that names WORD. {@code -- database:} gives
 * options of CREATE DATABASE. A section {@code -- oracle} gives the query for PostgreSQL, where the view's own would not run.
 */
public record CaseScript(
        String schema,
        String setup,
        String view,
        Optional<String> oracle,
        Optional<List<String>> key,
        Optional<String> mayRefuse,
        String databaseOptions,
        List<String> transactions) {
    private static final Pattern SECTION = Pattern.compile(
            "(?ms)^-- (schema|view|oracle|seed|txn)[ \\t]*$(.*?)(?=^-- (?:schema|view|oracle|seed|txn)[ \\t]*$|\\z)");

    public static CaseScript parse(String text) {
        Map<String, List<String>> sections = SECTION.matcher(text)
                .results()
                .collect(Collectors.groupingBy(
                        match -> match.group(1), Collectors.mapping(match -> match.group(2), Collectors.toList())));
        String schema = requireNonNull(sections.get("schema")).get(0);
        return new CaseScript(
                schema,
                schema + String.join("", sections.getOrDefault("seed", List.of())),
                requireNonNull(sections.get("view")).get(0).strip(),
                sections.getOrDefault("oracle", List.of()).stream().findFirst(),
                header(text, "key").map(columns -> List.of(columns.split(",\\s*"))),
                header(text, "may-refuse"),
                header(text, "database").orElse(""),
                sections.getOrDefault("txn", List.of()));
    }

    private static Optional<String> header(String text, String name) {
        return Pattern.compile("(?m)^-- " + name + ": (.*)$")
                .matcher(text)
                .results()
                .findFirst()
                .map(match -> match.group(1).strip());
    }

    public String query() {
        return oracle.orElse(view)
                .strip()
                .replaceFirst("(?is)^CREATE MATERIALIZED VIEW v AS\\s", "")
                .replaceFirst(";$", "");
    }
}
