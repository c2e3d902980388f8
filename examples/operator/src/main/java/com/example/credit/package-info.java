/** A stateful operator, a scalar function and an aggregate, which flow.sql calls. */
@NullMarked
package com.example.credit;

import org.jspecify.annotations.NullMarked;
