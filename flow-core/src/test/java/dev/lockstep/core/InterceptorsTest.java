package dev.lockstep.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.intercept.CommitInterceptor;
import dev.lockstep.core.intercept.TableInterceptor;
import dev.lockstep.core.intercept.ViewInterceptor;
import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InterceptorsTest {
    @TempDir
    Path folder;

    private final List<String> calls = new CopyOnWriteArrayList<>();

    private <T> T recording(Class<T> type, String name) {
        return type.cast(Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    if (method.getName().equals("redact")) {
                        return arguments[2];
                    }
                    calls.add(name + " " + method.getName() + " " + arguments[0]);
                    return null;
                }));
    }

    @Test
    void theChainsRunInTheDocumentedOrder() {
        EngineBuilder builder = FlowEngine.inMemory()
                .interceptTables(recording(TableInterceptor.class, "first"))
                .interceptTables(recording(TableInterceptor.class, "second"))
                .interceptViews(recording(ViewInterceptor.class, "view"))
                .interceptCommits(recording(CommitInterceptor.class, "commit"));
        try (FlowEngine engine = FlowEngineTest.open(builder)) {
            ManualSource shop = engine.manualSource();
            assertThat(calls)
                    .containsExactly(
                            "view activated revenue", "commit beforeCommit default", "commit afterCommit default");
            calls.clear();

            shop.begin().insert("orders", 1, "north", 1).commit("t1");
            assertThat(calls)
                    .containsExactly(
                            "first beforeInsert orders",
                            "second beforeInsert orders",
                            "first afterInsert orders",
                            "second afterInsert orders",
                            "commit beforeCommit default",
                            "view beforeInsert revenue",
                            "view afterInsert revenue",
                            "commit afterCommit default");
            calls.clear();

            shop.begin().update("orders", 1, "north", 2).commit("t2");
            shop.begin().truncate("orders").commit("t3");
            engine.rebuild("revenue");
            engine.retire("revenue");
            assertThat(calls)
                    .filteredOn(call -> !call.startsWith("second") && !call.startsWith("commit"))
                    .containsExactly(
                            "first beforeUpdate orders",
                            "first afterUpdate orders",
                            "view beforeUpdate revenue",
                            "view afterUpdate revenue",
                            "first beforeDelete orders",
                            "first afterDelete orders",
                            "view beforeDelete revenue",
                            "view afterDelete revenue",
                            "view retired revenue",
                            "view activated revenue",
                            "view retired revenue");
        }
    }

    @Test
    void aRedactedValueReachesNoFileAndItsRowIsStillFound() throws IOException {
        TableInterceptor masking = new TableInterceptor() {
            @Override
            public Object redact(String table, String column, Object value) {
                return column.equals("card") ? "*" + ((String) value).substring(12) : value;
            }
        };
        try (FlowEngine engine = FlowEngine.at(folder)
                .notices(notice -> {})
                .interceptTables(masking)
                .open()) {
            engine.activate(
                    "CREATE TABLE payments (card text, cents int); CREATE MATERIALIZED VIEW cards AS SELECT card, sum(cents) FROM payments GROUP BY card");
            engine.manualSource()
                    .begin()
                    .insert("payments", "4111222233334444", 5)
                    .insert("payments", "4111222233334444", 7)
                    .commit("t1");
            engine.manualSource()
                    .begin()
                    .delete("payments", "4111222233334444", 5)
                    .commit("t2");

            assertThat(engine.lookup("cards", "*4444").orElseThrow().get(1)).isEqualTo(7L);
        }
        try (Stream<Path> files = Files.walk(folder)) {
            assertThat(files.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(file)
                            .content(StandardCharsets.ISO_8859_1)
                            .doesNotContain("41112222"));
        }
    }

    @Test
    void anExceptionRejectsATransactionBeforeItsCommitAndOnlyMakesANoticeAfter() {
        AtomicReference<FlowEngine> opened = new AtomicReference<>();
        EngineBuilder builder = FlowEngine.inMemory()
                .notices(calls::add)
                .interceptTables(new TableInterceptor() {
                    @Override
                    public void afterUpdate(String table, Row before, Row after) {
                        throw new IllegalStateException(before.get("total") + " may not become " + after.get("total"));
                    }
                })
                .interceptCommits(new CommitInterceptor() {
                    @Override
                    public void beforeCommit(String source, String transaction) {
                        if ("vetoed".equals(transaction)) {
                            throw new IllegalStateException("no");
                        }
                    }

                    @Override
                    public void afterCommit(String source, String transaction, long version) {
                        opened.get().retire("revenue");
                    }
                });
        try (FlowEngine engine = builder.open()) {
            opened.set(engine);
            engine.activate(FlowEngineTest.ORDERS + FlowEngineTest.REVENUE);
            ManualSource shop = engine.manualSource();
            shop.begin().insert("orders", 1, "north", 1).commit("t1");

            assertThat(FlowEngineTest.errorOf(() -> shop.begin()
                            .insert("orders", 2, "south", 1)
                            .update("orders", 1, "north", 2)
                            .commit("t2")))
                    .hasRootCauseMessage("1.00 may not become 2.00");
            assertThat(FlowEngineTest.errorOf(() ->
                                    shop.begin().insert("orders", 2, "south", 1).commit("vetoed"))
                            .code())
                    .isEqualTo(ErrorCode.REJECTED);

            assertThat(shop.lastTransaction()).contains("t1");
            assertThat(engine.lookup("revenue", "south")).isEmpty();
            assertThat(calls).anyMatch(notice -> notice.contains("an interceptor cannot call the engine"));
        }
    }
}
