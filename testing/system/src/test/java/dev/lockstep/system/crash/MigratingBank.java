package dev.lockstep.system.crash;

import dev.lockstep.testing.ScratchDatabase;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * An application whose schema is migrated while it runs. Its transactions take turns on a lock, and each ends by storing what
 * PostgreSQL gives for every view, so the table {@code answers} is the database's history in commit order.
 */
final class MigratingBank {
    /** The first line of each transaction. Unlike an advisory lock, this one also makes the session see the latest DDL. */
    private static final String TAKE_TURN = "BEGIN; LOCK answers IN EXCLUSIVE MODE;\n";

    static final String PGBENCH = TAKE_TURN + "SELECT work();\nSELECT answer();\nCOMMIT;\n";

    /** The view that no migration concerns. */
    static final String BYSTANDER = "visitors";

    /** A word in braces is a table or a column that migrations may rename. */
    private static final Map<String, String> VIEWS = Map.of(
            "holders",
            "SELECT id, {label} AS label, {balance} AS balance, stage FROM {accounts}",
            "stages",
            "SELECT stage, count(*) AS n, count({label}) AS labelled, sum({balance}) AS total FROM {accounts} GROUP BY stage",
            "branches",
            "SELECT {branch} AS branch, max(stage) AS furthest, sum(cents) AS cents"
                    + " FROM postings p JOIN {accounts} a ON p.account = a.id GROUP BY 1",
            "months",
            "SELECT month, count(*) AS n, sum(cents) AS cents FROM postings GROUP BY month",
            BYSTANDER,
            "SELECT count(*) AS n FROM visits");

    enum Migration {
        WIDEN_NUMBER(MigratingBank::widenNumber),
        WIDEN_TEXT(MigratingBank::widenText),
        RENAME_COLUMN(bank -> bank.renameColumn(bank.pick(List.of("balance", "label", "branch")))),
        RENAME_TABLE(MigratingBank::renameTable),
        DROP_NOT_NULL(MigratingBank::dropNotNull),
        ADD_LABEL(MigratingBank::addLabel),
        RENAME_LABEL(MigratingBank::renameLabel),
        SWAP_COLUMN(MigratingBank::swapColumn),
        NEW_KEY(MigratingBank::moveKey),
        REWRITE_USING(bank -> bank.commit(
                "ALTER TABLE {accounts} ALTER {balance} TYPE " + bank.balanceType + " USING 7 - {balance}")),
        ATTACH(MigratingBank::attach),
        DETACH(bank -> bank.removePartition("ALTER TABLE postings DETACH PARTITION postings_")),
        DROP_PARTITION(bank -> bank.removePartition("DROP TABLE postings_")),
        TRUNCATE_PARTITION(bank -> bank.commit("TRUNCATE postings_" + bank.pick(bank.months))),
        UNLOGGED_LOAD(MigratingBank::loadUnlogged),
        SWAP_TABLE(MigratingBank::swapTable);

        @SuppressWarnings("ImmutableEnumChecker") // The functions capture nothing.
        private final Consumer<MigratingBank> steps;

        Migration(Consumer<MigratingBank> steps) {
            this.steps = steps;
        }

        boolean passesName() {
            return Set.of(RENAME_COLUMN, RENAME_TABLE, SWAP_COLUMN, SWAP_TABLE).contains(this);
        }
    }

    private final Random random;
    private final Map<String, String> names = new LinkedHashMap<>(
            Map.of("accounts", "accounts", "balance", "balance", "label", "label", "branch", "branch"));
    private final List<String> labels = new ArrayList<>(List.of("new", "open", "closed"));
    private final List<Integer> months = new ArrayList<>(List.of(1, 2));
    private ScratchDatabase database;
    private String balanceType = "int";
    private int labelLength = 5;
    private boolean hasNulls;
    /** For names and months that have not been used. */
    private int serial = 2;

    /** Makes the tables, under a role that is no superuser. */
    MigratingBank(ScratchDatabase database, Random random) {
        this.database = database;
        this.random = random;
        database.execute("""
                CREATE ROLE bank LOGIN REPLICATION;
                ALTER DATABASE %s OWNER TO bank;
                GRANT CREATE ON SCHEMA public TO bank;
                SET ROLE bank;
                CREATE TYPE stage AS ENUM ('new', 'open', 'closed');
                CREATE SEQUENCE ids START 100;
                CREATE TABLE accounts (id int PRIMARY KEY, branch int NOT NULL, label varchar(5) NOT NULL, balance int NOT NULL, stage stage NOT NULL);
                CREATE TABLE postings (id int, month int, account int, cents int, PRIMARY KEY (id, month)) PARTITION BY LIST (month);
                CREATE TABLE postings_1 PARTITION OF postings FOR VALUES IN (1);
                CREATE TABLE postings_2 PARTITION OF postings FOR VALUES IN (2);
                CREATE TABLE visits (id int PRIMARY KEY);
                CREATE TABLE answers (turn serial PRIMARY KEY, transaction text, views jsonb);
                INSERT INTO accounts SELECT n, n %% 3, 'a' || n, n, 'new' FROM generate_series(0, 11) n;
                """.formatted(database.name()));
        commit("SELECT");
    }

    /** The views under the names that the tables and columns had at first. */
    static String flow() {
        return VIEWS.entrySet().stream()
                .map(view -> "CREATE MATERIALIZED VIEW %s AS %s;\n"
                        .formatted(view.getKey(), view.getValue().replaceAll("[{}]", "")))
                .sorted()
                .collect(Collectors.joining());
    }

    static List<String> views() {
        return VIEWS.keySet().stream().sorted().toList();
    }

    /** Goes on in a standby that has all migrations so far. */
    void moveTo(ScratchDatabase promoted) {
        database = promoted;
        commit("SELECT");
    }

    void run(Migration migration) {
        migration.steps.accept(this);
    }

    /** Commits statements together with the application's code for the schema that they leave. */
    private void commit(String statements) {
        commit(statements, () -> {});
    }

    private void commit(String statements, Runnable renaming) {
        String before = named(statements);
        renaming.run();
        database.execute(
                "SET ROLE bank;" + TAKE_TURN + before + ";\n" + named(application()) + "SELECT answer(); COMMIT");
    }

    private String named(String sql) {
        String result = sql;
        for (Map.Entry<String, String> name : names.entrySet()) {
            result = result.replace("{" + name.getKey() + "}", name.getValue());
        }
        return result;
    }

    /** Each transaction of {@code work} uses whatever the schema has come to allow. */
    private String application() {
        String answers = VIEWS.entrySet().stream()
                .map(view -> "'%s', (SELECT coalesce(jsonb_agg(v), '[]') FROM (%s) v)"
                        .formatted(view.getKey(), view.getValue()))
                .collect(Collectors.joining(", "));
        return """
                CREATE OR REPLACE FUNCTION answer() RETURNS void LANGUAGE plpgsql AS $$ BEGIN
                    INSERT INTO answers (transaction, views) VALUES (txid_current(), jsonb_build_object(%s));
                END $$;
                CREATE OR REPLACE FUNCTION work() RETURNS void LANGUAGE plpgsql AS $$
                DECLARE n int := nextval('ids'); stages stage[] := ARRAY['%s']::text[]::stage[];
                BEGIN
                    UPDATE {accounts} SET {balance} = %s + n, {label} = %s, stage = stages[1 + n %% cardinality(stages)] WHERE id = n * 7 %% 12;
                    INSERT INTO postings VALUES (n, (ARRAY%s)[1 + n %% %d], n %% 12, n);
                    UPDATE postings SET cents = cents + 1 WHERE id = n - 5;
                    DELETE FROM postings WHERE id = n - 40 AND n %% 4 > 0;
                    INSERT INTO visits VALUES (n);
                END $$;
                """.formatted(
                        answers,
                        String.join("', '", labels),
                        balanceType.equals("int") ? "0" : "5000000000",
                        "CASE WHEN %b AND n %% 3 = 0 THEN NULL ELSE lpad(n::text, %d, 'x') END"
                                .formatted(hasNulls, labelLength),
                        months,
                        months.size());
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private void widenNumber() {
        balanceType = balanceType.equals("int") ? "bigint" : "numeric(" + (20 + ++serial) + ")";
        commit("ALTER TABLE {accounts} ALTER {balance} TYPE " + balanceType + ", ALTER id TYPE bigint");
    }

    private void widenText() {
        labelLength += 3;
        commit("ALTER TABLE {accounts} ALTER {label} TYPE varchar(" + labelLength + ")");
    }

    private void renameColumn(String column) {
        String name = column + "_" + ++serial;
        commit("ALTER TABLE {accounts} RENAME {" + column + "} TO " + name, () -> names.put(column, name));
    }

    private void renameTable() {
        String name = "accounts_" + ++serial;
        commit("ALTER TABLE {accounts} RENAME TO " + name, () -> names.put("accounts", name));
    }

    private void dropNotNull() {
        hasNulls = true;
        commit("ALTER TABLE {accounts} ALTER {label} DROP NOT NULL");
    }

    private void addLabel() {
        String label = "stage " + ++serial;
        commit("ALTER TYPE stage ADD VALUE '%s' %s '%s'"
                .formatted(label, pick(List.of("BEFORE", "AFTER")), pick(labels)));
        labels.add(label);
        commit("SELECT");
    }

    private void renameLabel() {
        String label = "stage " + ++serial;
        String old = labels.set(random.nextInt(labels.size()), label);
        commit("ALTER TYPE stage RENAME VALUE '%s' TO '%s'".formatted(old, label));
    }

    private void swapColumn() {
        commit("ALTER TABLE {accounts} ADD replacement bigint");
        commit("UPDATE {accounts} SET replacement = (id + " + ++serial + ") % 4");
        commit("ALTER TABLE {accounts} " + pick(List.of("DROP {branch}", "RENAME {branch} TO former_" + serial))
                + "; ALTER TABLE {accounts} RENAME replacement TO {branch}");
    }

    private void moveKey() {
        String column = "key_" + ++serial;
        commit("ALTER TABLE {accounts} ADD " + column + " bigint");
        commit("UPDATE {accounts} SET " + column + " = 1000 * " + serial + " - id");
        String key = database.column(named(
                        "SELECT conname FROM pg_constraint WHERE contype = 'p' AND conrelid = '{accounts}'::regclass"))
                .get(0);
        commit("ALTER TABLE {accounts} DROP CONSTRAINT " + key + ", ADD PRIMARY KEY (" + column + ")");
    }

    private static String load(int month) {
        return "INSERT INTO postings_%1$d SELECT nextval('ids'), %1$d, n, 1000 * n FROM generate_series(1, 5) n"
                .formatted(month);
    }

    private void attach() {
        int month = ++serial;
        commit("CREATE TABLE postings_" + month + " (LIKE postings INCLUDING ALL); " + load(month));
        months.add(month);
        commit("ALTER TABLE postings ATTACH PARTITION postings_%1$d FOR VALUES IN (%1$d)".formatted(month));
    }

    private void removePartition(String statement) {
        if (months.size() == 1) {
            attach();
        }
        commit(statement + months.remove(0));
    }

    private void loadUnlogged() {
        int month = pick(months);
        commit("ALTER TABLE postings_%1$d SET UNLOGGED; %2$s; ALTER TABLE postings_%1$d SET LOGGED"
                .formatted(month, load(month)));
    }

    /** As an online schema change does, here with other values in the copy. */
    private void swapTable() {
        commit("CREATE TABLE ghost (LIKE {accounts} INCLUDING ALL)");
        commit("""
                INSERT INTO ghost SELECT * FROM {accounts};
                UPDATE ghost SET {balance} = {balance} + 1;
                ALTER TABLE {accounts} RENAME TO replaced;
                ALTER TABLE ghost RENAME TO {accounts}""");
        commit("DROP TABLE replaced");
    }
}
