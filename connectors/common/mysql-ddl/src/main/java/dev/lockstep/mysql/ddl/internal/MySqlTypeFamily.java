package dev.lockstep.mysql.ddl.internal;

import java.util.List;
import java.util.stream.Stream;

/** MySQL's types, gathered by what their values are. Stores keep these names. */
public enum MySqlTypeFamily {
    INTEGER("tinyint smallint mediumint int integer bigint bool boolean"),
    DECIMAL("decimal numeric dec"),
    FLOAT("float"),
    DOUBLE("double real"),
    BIT("bit"),
    YEAR("year"),
    CHAR("char"),
    VARCHAR("varchar"),
    TEXT("tinytext text mediumtext longtext"),
    BINARY("binary"),
    VARBINARY("varbinary"),
    BLOB("tinyblob blob mediumblob longblob"),
    DATE("date"),
    DATETIME("datetime"),
    TIMESTAMP("timestamp"),
    TIME("time"),
    ENUM("enum"),
    SET("set"),
    JSON("json"),
    /** MariaDB's JSON, which is text under a check. */
    JSON_TEXT(""),
    UUID("uuid"),
    /** Its values are not kept. */
    OTHER("");

    private final String names;

    MySqlTypeFamily(String names) {
        this.names = names;
    }

    static MySqlTypeFamily of(String type) {
        return Stream.of(values())
                .filter(family ->
                        !type.isEmpty() && List.of(family.names.split(" ", -1)).contains(type))
                .findFirst()
                .orElse(OTHER);
    }

    public boolean isText() {
        return this == CHAR || this == VARCHAR || this == TEXT;
    }

    /** Whether its columns have a character set. */
    public boolean hasCharset() {
        return isText() || this == ENUM || this == SET || this == JSON_TEXT;
    }
}
