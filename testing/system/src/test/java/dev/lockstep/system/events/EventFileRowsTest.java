package dev.lockstep.system.events;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How the rows of an event file stand to the stored ones, and to the flow's tables. Apostrophes stand for quotes. */
class EventFileRowsTest {
    private static final String VIEW = "CREATE MATERIALIZED VIEW v AS SELECT * FROM t;";
    private static final String POSTGRES = "'schema':'public','table':'t'";
    private static final String MYSQL = "'db':'shop','table':'t','file':'bin.000001','pos':4";
    private static final String SCHEMA =
            "{'fields':[{'field':'after','fields':[{'type':'int32','optional':false,'field':'id'},"
                    + "{'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2','connect.decimal.precision':'6'},'field':'n'},"
                    + "{'type':'int64','name':'io.debezium.time.Timestamp','field':'at'},{'type':'array','items':{'type':'string'},'field':'tags'}]}]}";
    private static final String TYPED_ROW = "{'schema':" + SCHEMA + ",'payload':"
            + event("r", "null", "{'id':1,'n':'AeI6','at':1679581805123,'tags':['a']}", MYSQL) + "}";
    private static final String TYPED_CSV = "id,n,at,tags\n1,1234.50,2023-03-23 14:30:05.123,{a}\n";

    private Cli cli;

    @BeforeEach
    void declareTable(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow("CREATE TABLE t (id int PRIMARY KEY, name text, n numeric);" + VIEW);
    }

    private static String event(String op, String before, String after, String source) {
        return "{'op':'%s','before':%s,'after':%s,'source':{%s}}".formatted(op, before, after, source);
    }

    private Cli.Result run(String events, Object... options) throws IOException {
        Path file = Files.writeString(cli.folder().resolve("events.jsonl"), events.replace('\'', '"'));
        return cli.call(
                Stream.concat(Stream.of("run", cli.flow(), "--source", file, "--until-idle"), Stream.of(options))
                        .toArray());
    }

    private Cli.Result change(String database, String op, String before) throws IOException {
        String source = database.equals("mysql") ? MYSQL : POSTGRES;
        return run(event("r", "null", "{'id':1,'name':'a','n':2.5}", source)
                + event(op, before, op.equals("d") ? "null" : "{'id':1,'name':'z','n':3}", source));
    }

    private String shown() {
        return cli.call("show", "v", "--format", "csv").succeeded().out();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            postgres | u | {'id':1,'name':'b','n':2.5}  | (name)=(b)
            mysql    | u | {'id':1,'name':null,'n':2.5} | (name)=(null)
            mysql    | d | {'id':1,'name':'a','n':0}    | (n)=(0)
            """)
    void anOldRowThatIsNotTheStoredOneIsRefused(String database, String op, String before, String cell)
            throws IOException {
        assertThat(change(database, op, before)
                        .failedWith(database.equals("mysql") ? ErrorCode.SCHEMA_CHANGED : ErrorCode.ROW_CONTRADICTED)
                        .err())
                .contains("old row has " + cell, "table: t", "(id)=(1)");
        assertThat(shown()).isEqualTo("id,name,n\n1,a,2.5\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            postgres | u | {'id':1,'name':'a','n':2.50}                            | 1,z,3
            postgres | u | {'id':1,'name':'','n':null}                             | 1,z,3
            postgres | u | {'id':1,'name':'__debezium_unavailable_value','n':2.5}  | 1,z,3
            postgres | d | {'id':1,'name':'the default','n':0}                     |
            mysql    | u | {'name':'a'}                                            | 1,z,3
            """)
    void whatTheSourceDidNotLogContradictsNothing(String database, String op, String before, String row)
            throws IOException {
        change(database, op, before).succeeded();

        assertThat(shown().lines().skip(1).findAny().orElse(null)).isEqualTo(row);
    }

    @Test
    void aDeleteOfAnUnknownRowNamesTableAndKey() throws IOException {
        assertThat(change("mysql", "d", "{'id':2}")
                        .failedWith(ErrorCode.ROW_NOT_FOUND)
                        .err())
                .contains("table: t", "key: (id)=(2)");
    }

    @ParameterizedTest
    @CsvSource({"r, VALUE_UNAVAILABLE", "c, SCHEMA_CHANGED"})
    void anAbsentFieldFailsItsViewsAndTheSettingIsNamed(String op, ErrorCode code) throws IOException {
        assertThat(run(event(op, "null", "{'id':1,'n':5}", MYSQL))
                        .failedWith(code)
                        .err())
                .contains("An event of t lacks name.", "--debezium absent.fields=null");
    }

    @Test
    void anAbsentFieldIsNullOnlyIfThatIsSaid() throws IOException {
        run(
                        event("c", "null", "{'id':1}", MYSQL) + event("c", "null", "{'id':2,'n':5}", MYSQL),
                        "--debezium",
                        "absent.fields=null")
                .succeeded();

        assertThat(shown()).isEqualTo("id,name,n\n1,,\n2,,5\n");
    }

    @Test
    void anEmbeddedSchemaDefinesATableWhoseKeyIsNamed() throws IOException {
        cli.withFlow(VIEW);
        assertThat(run(TYPED_ROW).failedWith(ErrorCode.SQL_UNKNOWN_NAME).err())
                .contains("n numeric(6,2)", "message.key.columns=shop.t:");

        run(TYPED_ROW, "--debezium", "message.key.columns=shop.t:id").succeeded();
        assertThat(shown()).isEqualTo(TYPED_CSV);

        run(TYPED_ROW + event("d", "{'id':1}", "null", MYSQL)).succeeded();
        assertThat(shown()).isEqualTo("id,n,at,tags\n");
    }

    @Test
    void aSchemaChangeNamesTheKey() throws IOException {
        cli.withFlow(VIEW);
        run("{'source':{" + MYSQL + "},'ddl':'','tableChanges':[{'table':{'primaryKeyColumnNames':['id']}}]}"
                        + TYPED_ROW)
                .succeeded();

        assertThat(shown()).isEqualTo(TYPED_CSV);
    }

    @Test
    void soDoesTheKeyInADumpOfATopic() throws IOException {
        cli.withFlow(VIEW);
        run("{'topic':'t','key':{'schema':{},'payload':{'id':1}},'value':" + TYPED_ROW + "}")
                .succeeded();

        assertThat(shown()).isEqualTo(TYPED_CSV);
    }

    @Test
    void aDeclaredTableCountsForMoreThanTheEmbeddedSchema() throws IOException {
        cli.withFlow("CREATE TABLE t (id bigint PRIMARY KEY, n numeric(8,1));" + VIEW);
        run(TYPED_ROW).succeeded();

        assertThat(shown()).isEqualTo("id,n\n1,1234.5\n");
    }
}
