package main

func Example() {
	main()
	// Output: "Ann" won. I have 60 gold.
}
