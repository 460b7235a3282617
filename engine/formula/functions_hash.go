package formula

import "tarn/lake"

// randomSQL is the only source of chance in a formula.
const randomSQL = "gen_random_uuid()"

const base64Text = `([A-Za-z0-9+/]{4,4})*([A-Za-z0-9+/]{2,2}==|[A-Za-z0-9+/]{3,3}=)?`

func hashFunctions() []Function {
	return []Function{
		{Signature: "md5(value any) text", Help: "The MD5 digest, in hexadecimal, of bytes or of any other value's text.",
			Example: "md5('abc')", Gives: "900150983cd24fb0d6963f7d28e17f72", build: overBytes("md5")},
		{Signature: "sha1(value any) text", Aliases: "sha", Help: "The SHA-1 digest.",
			Example: "sha1('abc')", Gives: "a9993e364706816aba3e25717850c26c9cd0d89d", build: overBytes("sha1")},
		{Signature: "sha2(value any, bits fixed integer = 256) text", Aliases: "sha256", Help: "The SHA-256 digest; 256 is the only size.",
			Example: "left(sha2('abc', 256), 16)", Gives: "ba7816bf8f01cfea", build: func(c *call) (Expr, error) {
				if c.fixedInteger(1) != 256 {
					return c.fail(1, "only 256 bits are supported")
				}
				return overBytes("sha256")(c)
			}},
		{Signature: "hex(value any) text", Help: "An integer, text or bytes in hexadecimal.",
			Example: "hex(255)", Gives: "FF", build: func(c *call) (Expr, error) {
				switch t := c.args[0].Type; t.Kind {
				case lake.Integer, lake.Text, lake.Bytes, lake.Null:
					return c.give(c.resultType(), "hex({0})")
				default:
					return c.fail(0, "needs an integer, text or bytes, not %s", t.WithArticle())
				}
			}},
		{Signature: "base64(value any) text", Help: "Text or bytes in Base64.", Example: "base64('tarn')", Gives: "dGFybg==", build: overBytes("to_base64")},
		{Signature: "unbase64(value text) bytes", Help: "The bytes that Base64 text stands for.",
			Example: "string(unbase64('dGFybg=='))", Gives: "tarn", build: func(c *call) (Expr, error) {
				c.demand(0, "regexp_full_match({0}, '"+base64Text+"')", "is not Base64")
				return c.give(c.resultType(), "from_base64({0})")
			}},
		{Signature: "uuid() text", Help: "A new random id for each row, different in every run.",
			Example: "length(uuid())", Gives: "36", build: func(c *call) (Expr, error) {
				c.result.Random = true
				return c.give(c.resultType(), randomSQL+"::VARCHAR")
			}},
	}
}

// overBytes applies a DuckDB function to bytes, or to the UTF-8 of any other value's text.
func overBytes(function string) func(*call) (Expr, error) {
	return func(c *call) (Expr, error) {
		if c.args[0].Type.Kind == lake.Bytes {
			return c.give(c.resultType(), function+"({0})")
		}
		c.args[0] = AsText(c.args[0])
		return c.give(c.resultType(), function+"(encode({0}))")
	}
}
