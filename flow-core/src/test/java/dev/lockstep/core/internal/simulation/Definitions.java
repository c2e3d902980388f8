package dev.lockstep.core.internal.simulation;

import dev.lockstep.revisions.internal.ViewDescriptor;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The views that come and go, each with its answer worked out in plain Java. Two forms of one view, and their children,
 * differ in a column's name, which is how a reader tells them apart.
 */
final class Definitions {
    static final String ENTRIES = "CREATE TABLE entries (account bigint, amount bigint);";
    static final String TAGS = "CREATE TABLE tags (id bigint PRIMARY KEY, owner bigint);";
    static final String TABLES = accounts(0) + ENTRIES;

    /** Parents first. */
    static final List<String> NAMES =
            List.of("owners", "joined", "rich", "summary", "ratio", "least", "notes", "tagged");

    private Definitions() {}

    /** The accounts after some migrations, one for each bit: a rename, another type, a constraint and another key. */
    static String accounts(int migrations) {
        String owner = (migrations & 1) == 0 ? "owner" : "holder";
        return "CREATE TABLE accounts (id bigint, %s bigint, balance %s %s, note bigint, PRIMARY KEY (id%s));"
                .formatted(
                        owner,
                        (migrations & 2) == 0 ? "bigint" : "integer",
                        (migrations & 4) == 0 ? "" : "NOT NULL",
                        (migrations & 8) == 0 ? "" : ", " + owner);
    }

    static String sql(String view, boolean otherForm) {
        return (view.equals("tagged") ? TAGS : "") + "CREATE MATERIALIZED VIEW " + view + " AS "
                + switch (view) {
                    case "owners" ->
                        "SELECT owner, count(*), " + (otherForm ? "max" : "min")
                                + "(balance) FROM accounts GROUP BY owner;";
                    case "joined" ->
                        "SELECT a.id, coalesce(e.amount, -1) FROM accounts a LEFT JOIN entries e ON e.account = a.id;";
                    case "rich" -> "SELECT * FROM owners WHERE count > 1;";
                    case "summary" ->
                        "SELECT (r.n) AS owners, j.n AS pairs FROM (SELECT count(*) AS n FROM rich) r, (SELECT count(*) AS n FROM joined) j;";
                    case "ratio" -> "SELECT id, 1000 / balance AS ratio FROM accounts;";
                    case "least" -> "SELECT coalesce(min(ratio), -1) FROM ratio;";
                    case "notes" -> "SELECT DISTINCT note FROM accounts;";
                    default -> "SELECT t.id, a.id AS account FROM tags t JOIN accounts a ON a.owner = t.owner;";
                };
    }

    static boolean isOtherForm(ViewDescriptor view) {
        return view.schema().names().contains("max");
    }

    /** The rows after a transaction, in any order, or nothing if computing them divides by zero. */
    static Optional<List<List<Long>>> answer(String view, boolean otherForm, History history, int transaction) {
        try {
            return Optional.of(rows(view, otherForm, table -> history.rowsAfter(transaction, table).stream())
                    .toList());
        } catch (ArithmeticException e) {
            return Optional.empty();
        }
    }

    private static Stream<List<Long>> rows(
            String view, boolean otherForm, Function<String, Stream<List<Long>>> tables) {
        Stream<List<Long>> accounts = tables.apply(History.ACCOUNTS);
        return switch (view) {
            case "owners" ->
                accounts
                        .collect(
                                Collectors.groupingBy(row -> row.get(1), Collectors.summarizingLong(row -> row.get(2))))
                        .entrySet()
                        .stream()
                        .map(owner -> List.of(
                                owner.getKey(),
                                owner.getValue().getCount(),
                                otherForm
                                        ? owner.getValue().getMax()
                                        : owner.getValue().getMin()));
            case "joined" ->
                accounts.flatMap(account -> {
                    List<Long> amounts = tables.apply(History.ENTRIES)
                            .filter(entry -> entry.get(0).equals(account.get(0)))
                            .map(entry -> entry.get(1))
                            .toList();
                    return (amounts.isEmpty() ? List.of(-1L) : amounts)
                            .stream().map(amount -> List.of(account.get(0), amount));
                });
            case "rich" -> rows("owners", otherForm, tables).filter(owner -> owner.get(1) > 1);
            case "summary" ->
                Stream.of(List.of(
                        rows("rich", otherForm, tables).count(),
                        rows("joined", otherForm, tables).count()));
            case "ratio" -> accounts.map(account -> List.of(account.get(0), 1000 / account.get(2)));
            case "least" ->
                Stream.of(List.of(rows("ratio", otherForm, tables)
                        .mapToLong(row -> row.get(1))
                        .min()
                        .orElse(-1)));
            case "notes" -> accounts.map(account -> List.of(account.get(3))).distinct();
            default ->
                accounts.flatMap(account -> tables.apply(History.TAGS)
                        .filter(tag -> tag.get(1).equals(account.get(1)))
                        .map(tag -> List.of(tag.get(0), account.get(0))));
        };
    }
}
