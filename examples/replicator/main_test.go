package main

func Example() {
	main()
	// Output: I see a dragon. Do I see its gold? false
}
