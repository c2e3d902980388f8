package dev.lockstep.mysql.ddl.internal;

/**
 * One lexical unit of MySQL's SQL.
 *
 * @param text without quotes and escapes
 */
record MySqlToken(Form form, String text) {
    enum Form {
        /** A keyword, a number or a name without quotes. */
        BARE,
        /** In backticks, or in the double quotes that some modes take for a name and the others for a string. */
        QUOTED,
        STRING,
        SYMBOL
    }

    boolean is(String keyword) {
        return (form == Form.BARE || form == Form.SYMBOL) && text.equalsIgnoreCase(keyword);
    }

    boolean isName() {
        return form == Form.BARE || form == Form.QUOTED;
    }
}
